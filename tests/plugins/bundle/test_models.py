import json

import pytest

KEY = "gsk_0123456789abcdefghijklmnop"
OWN_MODULE = """export function chat(messages, { name, options }) {
  if (messages[0].content.includes('"tasks"')) return '{"tasks": [{"id": "a", "description": "Write"}]}';
  return `${name} at ${options.heat}`;
}"""
TRANSFORMERS = """export const pipeline = async (task, name, { dtype }) => async (turns, options) => [
  { generated_text: [...turns, { content: [task, name, dtype, options.max_new_tokens].join() }] },
];"""
WEB_LLM = """export const CreateMLCEngine = async (name) => ({ chat: { completions: {
  create: async ({ max_tokens }) => ({ choices: [{ message: { content: `${name},${max_tokens}` } }] }),
} } });"""


def give_key(terminal):
    terminal.type("model key")
    terminal.page.locator("#secret-text").fill(KEY)
    terminal.page.keyboard.press("Enter")
    terminal.settle()


def test_without_a_model_it_says_so(terminal):
    terminal.wait_for("No model is set")
    for line in "plan Write", "run Write", "model test":
        terminal(line)
        assert terminal.printed(".error").startswith("No model is set")
    assert terminal("sessions") == "There is no session yet."


def test_an_endpoint_and_its_settings_outlive_a_reload(terminal, endpoint):
    terminal(f"model endpoint {endpoint.url}/chat/completions/ small max_tokens=50")
    assert "Model: endpoint:small" in terminal.reload()
    endpoint.script["test"] = ["<think>Five, then.</think>\nHello to you, too, friend"]
    assert terminal("model test") == "Hello to you, too, friend"
    assert {"model": "small", "max_tokens": 50}.items() <= endpoint.requests["test"][0].items()
    terminal("model off")
    assert "No model is set" in terminal.reload()


def test_a_key_is_sent_to_its_endpoint_but_never_stored_or_shown(team, endpoint):
    assert "seems to hold a key" in team(f"model key {KEY}")
    for slip in f"api_key={KEY}", f"--api-key {KEY}", KEY:
        assert "seems to hold a key" in team(f"model endpoint {endpoint.url} small {slip}")
    assert "Model set" in team(f"model endpoint {endpoint.url} Llama-3.2-1B-Instruct-q4f16_1-MLC")
    give_key(team)
    endpoint.plan("a")
    endpoint.script["a"] = [lambda http: http.answer(401, f"Wrong key {KEY}")]
    assert "It refused the key" in team("run Write")
    team(f"echo {KEY}")
    assert endpoint.keys == [f"Bearer {KEY}"] * 2
    stored = [team.records(table) for table in ("history", "settings", "sessions", "agents", "tasks")]
    assert KEY not in json.dumps(stored) + team.page.content()
    assert team.page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length") == 0

    team.reload()
    team("model test")
    give_key(team)
    team(f"model endpoint {endpoint.url}/other small")
    team("model test")
    assert endpoint.keys[2:] == [None, None]


def test_each_way_that_an_endpoint_answers_is_read_or_explained(team, endpoint):
    whole = json.dumps({"choices": [{"message": {"content": "In one piece"}, "finish_reason": "stop"}]})
    for replies, said in [
        ([lambda http: http.answer(200, whole)], "In one piece"),
        ([lambda http: http.answer(429, "", {"Retry-After": "0"}), "At last"], "At last"),
        ([404], "The endpoint answered 404. Check the model's name"),
        ([401], "The endpoint answered 401. It wants a key"),
        ([500], "The endpoint answered 500. It said: Out of order"),
        ([lambda http: http.answer(200, "<html>Welcome")], "That is not a chat endpoint"),
        ([lambda http: http.answer(200, 'data: {"choices": []}\n\n')], "The reply broke off"),
        ([lambda http: http.stream("", "content_filter")], "The model declined"),
    ]:
        endpoint.script["test"] = replies
        assert team("model test").startswith(said)


def test_a_plan_is_held_to_a_schema_unless_the_endpoint_refuses_that(team, endpoint):
    endpoint.script["planning"] = [400]
    endpoint.plan("a")
    assert "Done a" in team("run Write")
    formats = [each.get("response_format") for each in endpoint.requests["planning"]]
    assert [each and each["json_schema"]["schema"]["required"] for each in formats] == [
        ["reasoning", "tasks"],
        None,
    ]


def test_a_reply_that_is_cut_off_is_not_taken_for_whole(team, endpoint):
    endpoint.script["planning"] = [lambda http: http.stream('[{"id": "x", "description": "Y"}]', "length")]
    endpoint.plan("a")
    endpoint.script["a"] = [lambda http: http.stream("Half a", "length")]
    assert "a failed: The reply was cut off" in team("run Write")
    assert "stopped before its end" in endpoint.prompt("planning")
    assert team("task --full a").endswith("Half a")


def test_an_endpoint_that_does_not_allow_the_page_is_explained(team, endpoint, host):
    endpoint.allows_pages = False
    assert f"allows (CORS) the origin {host}" in team("model test")


def test_an_address_must_be_one_of_the_web(terminal):
    for line in "model endpoint localhost:1 m", "model browser data:text/javascript,1":
        assert terminal(line) == "The address must start with https:// or http://."


def test_a_team_runs_on_a_model_in_the_browser(terminal, folder):
    (folder / "own.js").write_text(OWN_MODULE)
    terminal("model browser ./own.js tiny heat=0.5")
    terminal.reload()
    terminal("run Write")
    assert terminal.printed(".output") == "tiny at 0.5"


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (TRANSFORMERS, "text-generation,tiny,q4,9"),
        (WEB_LLM, "tiny,9"),
        ("export const other = 1;", "exports no chat function"),
        ("export const chat = () => 5;", "failed: its reply was not text"),
        ("export {", "did not load"),
    ],
    ids=["transformers", "web-llm", "no chat", "no text", "broken"],
)
def test_a_module_is_known_by_what_it_exports(terminal, folder, source, said):
    (folder / "library.js").write_text(source)
    terminal("model browser ./library.js tiny dtype=q4 max_tokens=9")
    assert said in terminal("model test")


def test_a_model_that_never_yields_can_be_stopped(terminal, folder):
    (folder / "stuck.js").write_text("export function chat(_, { report }) { report('stuck'); for (;;); }")
    terminal("model browser ./stuck.js")
    terminal.type("model test")
    terminal.page.get_by_text("test: stuck").wait_for()
    terminal.page.get_by_role("button", name="Stop").click()
    assert terminal.settle() == "Cancelled."

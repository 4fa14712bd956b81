from copydesk import Message, ToolSpec

READ = ToolSpec("read", "Reads.", {"type": "object", "properties": {}})


def test_anthropic_is_asked_to_cache_only_if_the_connection_says_so_and_tools_are_offered(start):
    claude = start("anthropic")

    def asked(tools, **settings):
        claude.chat(Message("user", "Read it"), model=claude.model(**settings), tools=tools)
        return claude.server.sent.get("cache_control")

    assert asked([READ], cache_prompts=True) == {"type": "ephemeral"}
    assert asked([], cache_prompts=True) is None
    assert asked([READ]) is None

from copydesk.providers.provider import ConnectionSetup
from copydesk_plugins.embedded import register_providers
from support.site import write_tree


def test_only_the_default_and_finished_downloads_are_listed(tmp_path):
    [provider] = register_providers()
    setup = ConnectionSetup(settings=provider.settings(), connection="local", cache=tmp_path)
    assert provider.list_models(setup) == ["default"]
    assert not list(tmp_path.iterdir())
    files = [
        "a--b.gguf",
        "a--c--Q4_0.gguf",
        "a--d.partial/x.gguf",
        "a--d.lock",
        "my--folder-0123456789ab.gguf",
    ]
    write_tree(tmp_path / "models", dict.fromkeys(files, ""))
    assert sorted(provider.list_models(setup)) == ["a/b", "a/c:Q4_0", "default"]

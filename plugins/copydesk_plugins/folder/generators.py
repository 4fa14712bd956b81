"""What each static site generator makes of the files in its site."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Generator:
    name: str
    config: str
    """Matches the name of the file that marks a site's root."""
    output: str
    """The folder that it builds into, unless `output_setting` finds another in that file."""
    output_setting: str = ""
    machinery: tuple[str, ...] = ()
    """Folders that hold themes, templates and caches."""
    draft_keys: tuple[str, ...] = ("draft",)
    """Front matter that hides a page. The first is the one to add."""
    data_folders: tuple[str, ...] = ()
    data_files: str = ""
    """Matches the names of data files that lie among the pages."""

    def output_in(self, config: str) -> str:
        pattern = rf"""{self.output_setting}["']?[ \t]*[:=][ \t]*["'`]?(?:\./)?([^"'`\s,#]+)"""
        found = self.output_setting and re.search(pattern, config, re.MULTILINE | re.IGNORECASE)
        return found[1].rstrip("/") if found else self.output


JEKYLL = Generator(
    name="Jekyll",
    config=r"_config\.(ya?ml|toml)",
    output="_site",
    output_setting="^destination",
    machinery=("_layouts", "vendor/bundle", "vendor/cache", "vendor/gems", "vendor/ruby"),
    draft_keys=("published",),
)
HUGO = Generator(
    name="Hugo",
    config=r"(hugo|config)\.(toml|ya?ml|json)",
    output="public",
    output_setting=r"""^[ \t]*["']?publishDir""",
    machinery=("_vendor", "archetypes", "layouts", "resources/_gen", "themes"),
    draft_keys=("draft", "published"),
    data_folders=("i18n",),
)
ELEVENTY = Generator(
    name="Eleventy",
    config=r"(\.eleventy|eleventy\.config)\.[cm]?[jt]s",
    output="_site",
    output_setting=r"\bdir\s*[:=]\s*\{[^}]{0,500}?\boutput",
    data_files=r".+\.11tydata\.\w+",
)
MKDOCS = Generator(name="MkDocs", config=r"mkdocs\.ya?ml", output="site", output_setting="^site_dir")
DOCUSAURUS = Generator(
    name="Docusaurus",
    config=r"docusaurus\.config\.[cm]?[jt]s",
    output="build",
    machinery=("src/theme",),
    data_files=r"(_category_|authors|tags)\.\w+",
)
UNKNOWN = Generator(name="This folder", config="", output="", draft_keys=("draft", "published"))

# Jekyll comes last, because GitHub Pages leaves a _config.yml in sites of every kind.
_GENERATORS = (DOCUSAURUS, ELEVENTY, MKDOCS, HUGO, JEKYLL)
_ANY_CONFIG = re.compile("|".join(each.config for each in _GENERATORS))
_HUGO_CONFIGS = [
    f"config/_default/{stem}.{suffix}"
    for stem in ("hugo", "config")
    for suffix in ("toml", "yaml", "yml", "json")
]


def recognise(names: Collection[str], has: Callable[[str], bool]) -> tuple[Generator, str] | None:
    """The generator whose site has these names at its root, and the name of its configuration."""
    configs = sorted(filter(_ANY_CONFIG.fullmatch, names), reverse=True)
    if "config" in names:
        configs += filter(has, _HUGO_CONFIGS)
    if not any(folder in names for folder in ("archetypes", "content", "layouts", "themes")):
        configs = [config for config in configs if not config.startswith("config.")]  # Any program has one.
    for generator in _GENERATORS:
        for config in configs:
            if re.fullmatch(generator.config, config.rpartition("/")[2]):
                return generator, config
    return None

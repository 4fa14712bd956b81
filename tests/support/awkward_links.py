"""Openers that would stall a careless search for links, if a page repeats one and never closes it."""

from support.awkward_text import OPENERS

LINK_OPENERS = [
    *OPENERS,
    *("](", "]( ", "](<", "]((", '](a "', "](a (", "](a '", "[a]: a\n", "[a](a)", "http://", "http://a("),
    *(
        '<a href="',
        "<a href=a ",
        "<a srcset='a,",
        '<a b="<',
        "<a =",
        "<a b={",
        "<pre>",
        "<pre ",
        "<h2>",
        "<h2 ",
    ),
    *("{% raw %}", "{% raw %}{% endraw ", "{% comment %}", '{% page "', "{{ a }}", "{{< code ", "{/*", "{# "),
    *(
        "<?",
        " id=",
        ' id="',
        "{#",
        "{: .a ",
        "# a\n",
        "a\n=\n",
        "```\n",
        "` ``",
        "    a\n\n",
        "[a b=c ",
        "&a",
    ),
]

from copydesk import Tool

TOOLS: list[Tool] = []

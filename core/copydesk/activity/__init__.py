"""Who is working on what at this moment: conversations, runs and subagents."""

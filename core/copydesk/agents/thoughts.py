"""The marks that models put around their thinking, and their special tokens, when a server leaves them in."""

import re

_TAG = r"(?i:(?:seed:)?think|thinking|thought|reasoning|scratchpad)"
# Beside the tags: Mistral's, gpt-oss's, OpenThinker's, Kimi's and Gemma's.
THOUGHT_BEGINS = re.compile(
    rf"<{_TAG}>|\[THINK\]|<\|channel\|>analysis|<\|begin_of_thought\|>|◁think▷|<\|channel>thought"
)
THOUGHT_ENDS = re.compile(
    rf"</{_TAG}>|\[/THINK\]|<\|channel\|>final|<\|end_of_thought\|>|◁/think▷|<channel\|>"
)
LINE_ENDS_THOUGHT = re.compile(rf"\n(?:{THOUGHT_ENDS.pattern})|(?:{THOUGHT_ENDS.pattern})\n")
SPECIAL_TOKEN = re.compile(r"<[|｜][\w▁]{1,40}[|｜]>|</?s>|<(?:eos|end_of_turn)>|\u200b")

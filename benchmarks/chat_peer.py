"""The peer for `chat.py`: one Agno agent, with no tools or sign-in, that stores its runs in SQLite.

python chat_peer.py MODEL_URL DATABASE PORT
"""

import sys

import uvicorn
from agno.agent import Agent
from agno.db.sqlite import SqliteDb
from agno.models.openai.like import OpenAILike
from agno.os import AgentOS

url, database, port = sys.argv[1:]
peer = Agent(
    id="peer",
    model=OpenAILike(id="m", base_url=url, api_key="-"),
    db=SqliteDb(db_file=database),
    telemetry=False,
)
uvicorn.run(AgentOS(agents=[peer], telemetry=False).get_app(), port=int(port), log_level="error")

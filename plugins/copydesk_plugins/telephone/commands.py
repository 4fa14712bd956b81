"""What an admin can tell the telephone, in words."""

from copydesk import ChannelCommand, ChannelDesk, InvalidInput


def _call(desk: ChannelDesk, uri: str) -> str:
    call = desk.order("call", uri)
    return f"{call['peer']} has answered." if call["answered"] else f"Calling {call['peer']}."


def _hang_up(desk: ChannelDesk, _: str) -> str:
    return "The call has ended." if desk.order("hangup")["hungUp"] else "There is no call."


def _answer(desk: ChannelDesk, switch: str) -> str:
    is_on = {"on": True, "off": False}.get(switch.strip().casefold())
    if is_on is None:
        raise InvalidInput("Write `answer on` or `answer off`.")
    desk.configure({"answering": is_on})
    return "Calls are answered." if is_on else "Callers get the busy signal."


COMMANDS = (
    ChannelCommand(name="call", summary="Call a number or a SIP URI.", argument="URI", run=_call),
    ChannelCommand(name="hangup", summary="End the call.", run=_hang_up),
    ChannelCommand(name="answer", summary="Answer calls, or refuse them.", argument="on|off", run=_answer),
)

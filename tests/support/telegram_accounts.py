"""The stand-in's side of signing in. Each `on_` method answers the request of that name."""

import inspect
import os
from datetime import UTC, datetime

from telethon import password as srp
from telethon import types

from support.telegram_wire import Refusal

API = {"apiId": 4242, "apiHash": "0123456789abcdef0123456789abcdef"}
BOT = API | {"botToken": "5550001:AAE-made_up"}
USER = API | {"phoneNumber": "+44 7700 900123"}
HOME_DC = 4
"""Not Telethon's first choice, so that signing in has to move there."""

_PRIME = next(
    bytes(c) for c in srp.check_prime_and_good.__code__.co_consts if isinstance(c, tuple) and len(c) > 9
)
_KDF = types.PasswordKdfAlgoSHA256SHA256PBKDF2HMACSHA512iter100000SHA256ModPow(b"salt", b"pepper", 3, _PRIME)


def now():
    return datetime.now(UTC)


def number(data):
    return int.from_bytes(data, "big")


class Accounts:
    def __init__(self):
        self.password = ""
        self.codes = []
        """Each that was sent to the account's owner."""
        self.signed_in = {}
        """The account's user, by the key of each session."""
        self._pending = {}
        self._lacks_password = set()

    def on_get_config(self, sender, request):
        numbers = [
            p.name for p in inspect.signature(types.Config).parameters.values() if p.default is p.empty
        ]
        known = {"date": now(), "expires": now(), "dc_txt_domain_name": "", "me_url_prefix": ""}
        centres = [types.DcOption(n, f"192.0.2.{n}", 443) for n in range(1, 6)]
        return types.Config(**dict.fromkeys(numbers, 0) | known | {"test_mode": False, "dc_options": centres})

    def on_send_code(self, sender, request):
        self._check_api(request)
        if not request.phone_number.startswith("447700900"):
            raise Refusal(400, "PHONE_NUMBER_INVALID")
        if sender.dc_id != HOME_DC:
            raise Refusal(303, f"PHONE_MIGRATE_{HOME_DC}")
        self.codes.append(str(52_001 + len(self.codes)))
        self._pending = {(sender.auth_key.key, f"hash{len(self.codes)}"): self.codes[-1]}
        return types.auth.SentCode(types.auth.SentCodeTypeApp(5), f"hash{len(self.codes)}")

    def on_sign_in(self, sender, request):
        code = self._pending.get((sender.auth_key.key, request.phone_code_hash))
        if request.phone_code != code:
            raise Refusal(400, "PHONE_CODE_INVALID" if code else "PHONE_CODE_EXPIRED")
        if self.password:
            self._lacks_password.add(sender.auth_key.key)
            raise Refusal(401, "SESSION_PASSWORD_NEEDED")
        return self._admit(sender, "desk")

    def on_get_password(self, sender, request):
        prime, self._secret = number(_PRIME), number(os.urandom(32))
        self._verifier = number(srp.compute_digest(_KDF, self.password))
        multiplier = number(srp.sha256(_PRIME, srp.big_num_for_hash(_KDF.g)))
        self._public = srp.big_num_for_hash(
            (multiplier * self._verifier + pow(_KDF.g, self._secret, prime)) % prime
        )
        unused = (_KDF, types.SecurePasswordKdfAlgoUnknown(), b"")
        return types.account.Password(
            *unused, has_password=True, current_algo=_KDF, srp_B=self._public, srp_id=1
        )

    def on_check_password(self, sender, request):
        """The server's half of SRP."""
        theirs, prime, sha = request.password.A, number(_PRIME), srp.sha256
        base = number(theirs) * pow(self._verifier, number(sha(theirs, self._public)), prime)
        key = sha(srp.big_num_for_hash(pow(base, self._secret, prime)))
        group = srp.xor(sha(_PRIME), sha(srp.big_num_for_hash(_KDF.g)))
        proof = sha(group, sha(_KDF.salt1), sha(_KDF.salt2), theirs, self._public, key)
        if proof != request.password.M1 or sender.auth_key.key not in self._lacks_password:
            raise Refusal(400, "PASSWORD_HASH_INVALID")
        return self._admit(sender, "desk")

    def on_import_bot_authorization(self, sender, request):
        self._check_api(request)
        if request.bot_auth_token != BOT["botToken"]:
            raise Refusal(400, "ACCESS_TOKEN_INVALID")
        if sender.dc_id != HOME_DC:
            raise Refusal(303, f"USER_MIGRATE_{HOME_DC}")
        return self._admit(sender, "desk_bot", bot=True, bot_info_version=1)

    def on_export_authorization(self, sender, request):
        return types.auth.ExportedAuthorization(1, sender.auth_key.key)

    def on_import_authorization(self, sender, request):
        self.signed_in[sender.auth_key.key] = self.signed_in[request.bytes]
        return types.auth.Authorization(self.signed_in[request.bytes])

    def on_log_out(self, sender, request):
        del self.signed_in[sender.auth_key.key]
        return types.auth.LoggedOut()

    def _admit(self, sender, username, **kind):
        me = types.User(5_550_001, is_self=True, access_hash=1, username=username, **kind)
        self.signed_in[sender.auth_key.key] = me
        return types.auth.Authorization(me)

    def _check_api(self, request):
        if (request.api_id, request.api_hash) != (API["apiId"], API["apiHash"]):
            raise Refusal(400, "API_ID_INVALID")

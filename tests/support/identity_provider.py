"""A small OpenID Connect provider on loopback, which holds its client to the protocol."""

import base64
import hashlib
import secrets
import threading
import time
from urllib.parse import unquote_plus, urlencode

import jwt
from cryptography.hazmat.primitives.asymmetric import ec
from flask import Flask, redirect, request
from werkzeug.serving import make_server

CLIENT_ID, CLIENT_SECRET = "copydesk", "s3cret: +/%"
BASIC = ["client_secret_basic"]


def new_key():
    return ec.generate_private_key(ec.SECP256R1())


class IdentityProvider:
    """Whoever comes is `person`. `sign` makes the ID token, and `userinfo` adds to that answer."""

    def __init__(self):
        app = Flask(__name__)
        app.get("/.well-known/openid-configuration")(self._configuration)
        app.get("/authorize")(self._authorize)
        app.post("/token")(self._token)
        app.get("/keys")(self._keys)
        app.get("/userinfo")(self._userinfo)
        self._server = make_server("127.0.0.1", 0, app, threaded=True)
        self.issuer = f"http://127.0.0.1:{self._server.port}"
        self.person, self.userinfo, self.configuration, self.asked = {}, {}, {}, []
        self.secret, self._grants, self._access = CLIENT_SECRET, {}, {}
        self.rotate()

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def rotate(self):
        self.key, self.key_id, self.algorithm = new_key(), secrets.token_hex(4), "ES256"

    def sign(self, claims):
        return jwt.encode(claims, self.key, self.algorithm, {"kid": self.key_id})

    def _configuration(self):
        return {
            "issuer": self.issuer,
            "authorization_endpoint": f"{self.issuer}/authorize",
            "token_endpoint": f"{self.issuer}/token",
            "userinfo_endpoint": f"{self.issuer}/userinfo",
            "jwks_uri": f"{self.issuer}/keys",
        } | self.configuration

    def _keys(self):
        own = jwt.get_algorithm_by_name(self.algorithm).to_jwk(self.key.public_key(), as_dict=True)
        return {"keys": [{"kty": "unheard-of"}, own | {"kid": self.key_id}]}

    def _authorize(self):
        asked, code = request.args.to_dict(), secrets.token_urlsafe()
        fixed = [asked[name] for name in ("response_type", "client_id", "code_challenge_method")]
        assert (fixed, "openid" in asked["scope"].split()) == (["code", CLIENT_ID, "S256"], True)
        self.asked.append(asked)
        self._grants[code] = asked, self.person
        return redirect(f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}")

    def _token(self):
        form, basic = request.form, request.authorization
        if "client_secret_basic" in self.configuration.get("token_endpoint_auth_methods_supported", BASIC):
            client = (unquote_plus(basic.username), unquote_plus(basic.password)) if basic else None
        else:
            client = form.get("client_id"), form.get("client_secret", "")
        if client != (CLIENT_ID, self.secret):
            return {"error": "invalid_client"}, 401
        asked, person = self._grants.pop(form["code"], ({}, None))
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
        if (proof.decode(), form["redirect_uri"]) != (asked.get("code_challenge"), asked.get("redirect_uri")):
            return {"error": "invalid_grant"}, 400
        now, access = int(time.time()), secrets.token_urlsafe()
        claims = {"iss": self.issuer, "aud": CLIENT_ID, "iat": now, "exp": now + 600, "nonce": asked["nonce"]}
        self._access[access] = person
        token = self.sign({name: value for name, value in (claims | person).items() if value is not None})
        return {"id_token": token, "access_token": access, "token_type": "Bearer"}

    def _userinfo(self):
        return {"sub": self._access[request.authorization.token]["sub"]} | self.userinfo

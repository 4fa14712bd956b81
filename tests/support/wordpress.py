"""A real WordPress, as scripts/wordpress starts it, and exports written by hand."""

import contextlib
import json
import subprocess
from pathlib import Path

import httpx2

from support.services import missing

SCRIPT = Path(__file__).parents[2] / "scripts/wordpress"
NOT_INSTALLED = 3


class WordPress:
    """Its methods act as a colleague who works on the site itself."""

    def __init__(self, printed):
        self.url, self.folder = printed["URL"], Path(printed["Files"])
        self.admin = printed["Username"], printed["Application password"]
        self._plugin = self.folder / "wp-content/mu-plugins/test.php"
        self._log = self.folder / "writes.jsonl"
        (self._plugin.parent / "log.php").write_text(
            """<?php add_filter('rest_pre_dispatch', function ($result, $server, $request) {
                if ($request->get_method() !== 'GET' && $request->get_header('user_agent') === 'Copydesk') {
                    $line = json_encode([$request->get_route(), $request->get_json_params()]);
                    file_put_contents(ABSPATH . 'writes.jsonl', "$line\\n", FILE_APPEND);
                }
                return $result;
            }, 1, 3);"""
        )
        self._http = httpx2.Client(auth=self.admin, trust_env=False, timeout=60)

    def api(self, method, route, **body):
        query = {"rest_route": f"/wp/v2/{route}", "context": "edit"}
        answer = self._http.request(method, f"{self.url}/", params=query, json=body or None)
        assert answer.is_success, answer.text
        return answer.json()

    def add(self, slug, content="Text.", route="posts", **rest):
        post = {"slug": slug, "title": slug.title(), "content": content, "status": "publish"} | rest
        return self.api("POST", route, **post)["id"]

    def get(self, post_id, route="posts"):
        post = self.api("GET", f"{route}/{post_id}")
        return {name: v["raw"] if isinstance(v, dict) and "raw" in v else v for name, v in post.items()}

    def php(self, code):
        """Run code in WordPress as its administrator, and return what that prints."""
        start = f"$_SERVER['HTTP_HOST'] = '127.0.0.1'; require '{self.folder}/wp-load.php';"
        program = f"<?php {start} wp_set_current_user(1); {code}"
        done = subprocess.run(["php"], input=program.encode(), capture_output=True, timeout=120, check=False)
        assert done.returncode == 0, done
        return done.stdout.decode()

    def account(self, role):
        """The username and application password of a new user."""
        password = self.php(
            f"$id = wp_insert_user(['user_login' => '{role}', 'user_pass' => 'x', 'role' => '{role}']);"
            "echo WP_Application_Passwords::create_new_application_password($id, ['name' => 'Test'])[0];"
        )
        return role, password

    def plugin(self, code):
        """Replaces the last one."""
        self._plugin.write_text(f"<?php {code}")

    def export(self, file):
        file.write_bytes(self.php("require ABSPATH . 'wp-admin/includes/export.php'; export_wp();").encode())
        return file

    def writes(self):
        """The route and body of each of Copydesk's writes since the last call."""
        lines = self._log.read_text().splitlines() if self._log.exists() else []
        self._log.unlink(missing_ok=True)
        return [tuple(json.loads(line)) for line in lines]

    def empty(self):
        self.plugin("")
        self.writes()
        self.php(
            """foreach (['posts', 'postmeta', 'comments', 'term_relationships'] as $table) {
                $wpdb->query("DELETE FROM {$wpdb->$table}");
            }
            $wp_rewrite->set_permalink_structure('');"""
        )


@contextlib.contextmanager
def running(*options):
    with subprocess.Popen([SCRIPT, *options], stdout=subprocess.PIPE, text=True) as script:
        try:
            printed = {}
            for line in script.stdout:
                if line.startswith("Ready."):
                    break
                printed.update([line.rstrip().partition(": ")[::2]])
            else:
                assert script.wait(60) == NOT_INSTALLED, "scripts/wordpress failed"
                missing("WordPress")
            yield WordPress(printed)
        finally:
            script.terminate()
    assert not Path(printed["Files"]).exists()


def item(post_id, slug="a", body="Text.", *, title="A", more="", **wp):
    wp = {"post_id": post_id, "post_name": slug, "post_type": "post", "status": "publish"} | wp
    own = "".join(f"<wp:{name}>{value}</wp:{name}>" for name, value in wp.items())
    cdata = body.replace("]]>", "]]]]><![CDATA[>")
    content = f"<content:encoded><![CDATA[{cdata}]]></content:encoded>"
    return f"<item><title>{title}</title>{content}{own}{more}</item>\n"


def wxr(*items, home="https://example.org", version="1.2"):
    """The first item is on line 4."""
    own = f"http://wordpress.org/export/{version}/"
    return (
        '<?xml version="1.0" encoding="UTF-8" ?>\n'
        f'<rss xmlns:wp="{own}" xmlns:excerpt="{own}excerpt/" xmlns:dc="http://purl.org/dc/elements/1.1/"'
        ' xmlns:content="http://purl.org/rss/1.0/modules/content/">\n'
        f"<channel><wp:wxr_version>{version}</wp:wxr_version><wp:base_blog_url>{home}</wp:base_blog_url>\n"
        f"{''.join(items)}</channel></rss>\n"
    )

"""The size of the browser bundle. Usage: python benchmarks/bundle.py"""

import gzip
import sys

from measuring import new_site, report

TARGET_KB = 100


def main() -> bool:
    verdicts = []
    with new_site(COPYDESK_EMBEDDINGS="off") as site:
        for options in [], ["--agent", "team"]:
            folder = site.home.with_name("bundle")
            site.cli("bundle", folder, *options)
            files = [path.read_bytes() for path in folder.iterdir()]
            name = " ".join(["copydesk bundle DIR", *options])
            verdicts.append(report(name, [sum(map(len, files)) / 1000], "KB", TARGET_KB))
            print(f"{'  with gzip':44}{sum(len(gzip.compress(each)) for each in files) / 1000:8.2f} KB")
    return all(verdicts)


if __name__ == "__main__":
    sys.exit(not main())

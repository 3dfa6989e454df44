"""What differs on Windows: paths, folders, open files, links, Ctrl-C, colour, line ends and child processes."""

import functools
import http.server
import io
import json
import os
import pty
import shutil
import signal
import subprocess
import tarfile
import tempfile
import threading
import time
import unittest
from pathlib import Path

RABBET = os.environ["RABBET"]
HELPERS = Path(os.environ["WINDOWS_HELPERS"])
EXAMPLE = Path(__file__).parents[2] / "examples/bike_share"
USER = next(it for it in (Path(os.environ["WINEPREFIX"]) / "drive_c/users").iterdir() if it.name != "Public")
DUCKDB = {"type": "duckdb", "path": "demo.duckdb"}
POSTGRES = {
    "type": "postgres",
    "host": os.environ["PGHOST"],
    "port": int(os.environ["PGPORT"]),
    "user": os.environ["PGUSER"],
    "password": os.environ["PGPASSWORD"],
    "dbname": "postgres",
    "schema": "windows",
    "keepalives_idle": 30,
}


def on_windows(path):
    return "Z:" + str(path).replace("/", "\\")


class OnWindows(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="Mé and co ")))
        self.write("dbt_project.yml", "name: demo\nprofile: demo\n")
        self.use(DUCKDB)

    def use(self, output):
        self.write("profiles.yml", json.dumps({"demo": {"target": "dev", "outputs": {"dev": output}}}))

    def write(self, path, text):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(text.encode())

    def artifact(self, name):
        return json.loads((self.folder / "target" / name).read_text())

    def rabbet(self, *arguments, status=0, env=None):
        ended = subprocess.run(
            [RABBET, *arguments],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        self.assertEqual(ended.returncode, status, ended.stdout + ended.stderr)
        return ended.stdout

    def test_a_new_project_builds_with_its_profile_in_the_home_folder(self):
        (self.folder / "dbt_project.yml").unlink()
        (self.folder / "profiles.yml").unlink()
        shutil.rmtree(USER / ".dbt", ignore_errors=True)
        self.addCleanup(shutil.rmtree, USER / ".dbt", ignore_errors=True)
        self.rabbet("init", "shop", "--adapter", "duckdb")
        self.folder /= "shop"
        (USER / ".dbt").mkdir()
        shutil.move(self.folder / "profiles.yml", USER / ".dbt")
        self.assertIn("ERROR=0", self.rabbet("build"))

    def test_a_checkout_with_windows_line_ends_builds_and_is_documented(self):
        for file in EXAMPLE.rglob("*"):
            if file.suffix in (".sql", ".yml", ".csv", ".md") and "target" not in file.parts:
                self.write(file.relative_to(EXAMPLE), file.read_text().replace("\n", "\r\n"))
        self.assertIn("ERROR=0 SKIP=0", self.rabbet("build"))
        self.assertIn("the source is empty", self.rabbet("run"))
        self.rabbet("docs", "generate")
        self.assertIn("model.bike_share.trips", self.artifact("catalog.json")["nodes"])
        self.assertTrue((self.folder / "target/index.html").exists())
        self.rabbet("clean")
        self.assertFalse((self.folder / "target").exists())

    def test_postgres_builds_and_its_adapter_is_cached_in_the_local_folder(self):
        self.use(POSTGRES)
        self.write("seeds/s.csv", "id,name\r\n1,Zoë\r\n")
        self.write("models/m.sql", "{{ config(materialized='incremental') }} select * from {{ ref('s') }}")
        self.rabbet("build")
        self.rabbet("run")
        shown = self.rabbet("show", "-q", "--output", "json", "--inline", "select name from {{ ref('m') }}")
        self.assertEqual(json.loads(shown)["show"], [{"name": "Zoë"}] * 2)
        self.assertTrue(any((USER / "AppData/Local/rabbet/adapters").glob("*.v1")))

    def test_selectors_take_either_separator_and_artifacts_have_one(self):
        self.write("dbt_project.yml", "name: demo\nprofile: demo\nmodel-paths: ['sql\\models']\n")
        self.write("sql/models/marts/a.sql", "select 1 as id")
        self.write("sql/models/b.sql", "select 1 as id")
        whole = on_windows(self.folder / "sql/models/marts")
        for selector in ("sql\\models\\marts", ".\\sql\\models\\marts\\a.sql", "sql/models/marts", "marts"):
            self.assertEqual(self.rabbet("ls", "-q", "--output", "name", "-s", selector).split(), ["a"], selector)
        self.write("selectors.yml", json.dumps({"selectors": [{"name": "whole", "definition": {"path": whole}}]}))
        self.rabbet("run", "--selector", "whole", "--project-dir", on_windows(self.folder))
        node = self.artifact("manifest.json")["nodes"]["model.demo.a"]
        paths = [node[key] for key in ("original_file_path", "compiled_path", "build_path")]
        self.assertEqual(
            paths, [f"{it}sql/models/marts/a.sql" for it in ("", "target/compiled/demo/", "target/run/demo/")]
        )

    def test_a_long_path_and_a_name_that_no_file_can_have_are_written(self):
        folder = "models/" + "/".join(["a_folder_with_a_long_name"] * 11)
        self.write(f"{folder}/m.sql", "select 1 as id")
        tests = [{"not_null": {"name": "id:filled?"}}]
        self.write(
            "models/schema.yml", json.dumps({"models": [{"name": "m", "columns": [{"name": "id", "tests": tests}]}]})
        )
        self.assertIn("PASS=2", self.rabbet("build"))
        self.assertTrue((self.folder / "target/run/demo" / folder / "m.sql").exists())
        self.assertTrue((self.folder / "target/run/demo/models/schema.yml/id_filled_.sql").exists())

    def test_an_edit_is_parsed_alone(self):
        self.write("models/a.sql", "select 1 as id")
        self.write("models/b.sql", "select 1 as id")
        self.rabbet("parse")
        self.write("models/a.sql", "select 2 as id")
        output = self.rabbet("--debug", "compile", "-s", "a")
        self.assertIn("Nodes parsed again: 1", output)
        self.assertEqual(self.artifact("manifest.json")["nodes"]["model.demo.a"]["compiled_code"], "select 2 as id")

    def test_an_artifact_that_another_program_has_open_is_replaced_once_it_is_closed(self):
        self.rabbet("parse")
        for milliseconds, status in ((4000, 0), (60_000, 2)):
            before = self.artifact("manifest.json")["metadata"]["invocation_id"]
            command = [os.environ["WINE"], HELPERS / "hold.exe", "target/manifest.json", str(milliseconds)]
            with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE) as holder:
                self.assertEqual(holder.stdout.readline().strip(), b"open")
                output = self.rabbet("parse", status=status)
                holder.kill()
            self.assertEqual("may have it open" in output, status == 2)
            self.assertEqual(self.artifact("manifest.json")["metadata"]["invocation_id"] == before, status == 2)
        self.assertEqual(list((self.folder / "target").glob(".draft-*")), [])

    def test_packages_install_without_links(self):
        self.write("kit/dbt_project.yml", "name: kit")
        self.write("kit/macros/one.sql", "{% macro one() %}1{% endmacro %}")
        with tarfile.open(self.folder / "box.tar.gz", "w:gz") as archive:
            for name, text in (("dbt_project.yml", b"name: box"), ("two.sql", b"{% macro two() %}2{% endmacro %}")):
                entry = tarfile.TarInfo(f"box/{name}")
                entry.size = len(text)
                archive.addfile(entry, io.BytesIO(text))
            for name, target in (("two.sql", "../two.sql"), ("out.sql", "../../../../../../dbt_project.yml")):
                link = tarfile.TarInfo(f"box/macros/{name}")
                link.type, link.linkname = tarfile.SYMTYPE, target
                archive.addfile(link)
        files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=self.folder)
        server = self.enterContext(http.server.HTTPServer(("127.0.0.1", 0), files))
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.shutdown)
        url = f"http://127.0.0.1:{server.server_port}/box.tar.gz"
        self.write("packages.yml", json.dumps({"packages": [{"local": "kit"}, {"tarball": url, "name": "box"}]}))
        self.rabbet("deps")
        self.rabbet("deps")
        self.assertIn("select 1 + 2", self.rabbet("compile", "--inline", "select {{ kit.one() }} + {{ box.two() }}"))
        self.assertFalse((self.folder / "dbt_packages/box/macros/out.sql").exists())

    def test_git_is_started_with_paths_that_it_can_read(self):
        self.write("packages.yml", "packages: [{git: kit.git, revision: v1}]")
        (self.folder / "dbt_packages").mkdir()
        self.assertIn("install git", self.rabbet("deps", status=2))
        output = self.rabbet("deps", status=2, env={"WINEPATH": on_windows(HELPERS)})
        self.assertIn('--git-dir "Z:\\', output)

    def test_ctrl_c_cancels_the_statement(self):
        self.use(POSTGRES)
        self.write("models/slow.sql", "{{ config(materialized='table') }} select pg_sleep(250)::text as slept")
        asking = [
            "psql",
            "-Atd",
            "postgres",
            "-c",
            "select count(*) from pg_stat_activity where wait_event = 'PgSleep'",
        ]
        with subprocess.Popen([RABBET, "run"], cwd=self.folder, stdout=subprocess.PIPE, text=True) as run:
            while run.poll() is None and subprocess.check_output(asking) != b"1\n":
                time.sleep(0.1)
            run.send_signal(signal.SIGINT)
            output = run.communicate(timeout=60)[0]
        self.assertEqual(run.returncode, 2, output)
        self.assertEqual(subprocess.check_output(asking), b"0\n")
        self.assertEqual(self.artifact("run_results.json")["results"][0]["status"], "error")

    def test_a_pipe_gets_no_colour_unless_it_is_asked_for_and_a_console_does(self):
        self.write("models/m.sql", "select 1 as id")
        self.assertNotIn("\x1b", self.rabbet("run"))
        self.assertIn("\x1b[32m", self.rabbet("run", "--use-colors"))
        process, console = pty.fork()
        if process == 0:
            os.chdir(self.folder)
            os.execve(RABBET, [RABBET, "run"], {**os.environ, "TERM": "xterm", "NO_COLOR": ""})
        shown = b""
        with open(console, "rb", buffering=0) as screen:
            while b"TOTAL=1" not in shown:
                shown += screen.read(4096)
            self.assertEqual(os.waitpid(process, 0)[1], 0)
        self.assertIn(b"[32m", shown)

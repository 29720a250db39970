"""Follows the manual in a user's folder, with loopback servers in place of the example addresses."""

import re
import shlex
import subprocess
import sys
import tomllib
from importlib import import_module

import typer

from bloomcrawl.cli import COMMANDS
from bloomcrawl.demo.shapes import GetPages, JsonPost
from tests.manual.pages import ROOT
from tests.support.crawl_fixtures import wait_until

# These programs change the machine, so they are not run. Only the files and commands that they name are checked.
SYSTEM_PROGRAMS = {"cd", "cp", "docker", "for", "install", "mkdir", "playwright", "python3", "systemctl", "useradd"}
_SERVING = re.compile("The dashboard is at|Working for")


def parser_of(command):
    assert command in COMMANDS
    app, name = typer.Typer(add_completion=False), command.replace("-", "_")
    app.command()(getattr(import_module(f"bloomcrawl.cli.{name}"), name))
    return typer.main.get_command(app)


def parse(command, *arguments):
    """Read the arguments as the command does, without running it."""
    parser_of(command).make_context(command, list(arguments))


class Reader:
    """Has crawled two sites, `city` and `hangzhou`, and has a request copied as cURL in `request.txt`."""

    def __init__(self, fixture):
        self._fixture, self._services = fixture, []
        self.project = fixture("project")
        self.portal, self._api = (fixture("make_portal")(shape(), 12) for shape in (GetPages, JsonPost))
        self.project.add(self.portal, "city")
        self.project.add(self._api, "hangzhou")
        assert self.project.problems() == ""
        copied = f"""curl {self._api.origin}/api/notices --json '{{"pageNo": 1}}'"""
        (self.project.folder / "request.txt").write_text(copied)

    def with_local_values(self, text):
        """The example with each placeholder replaced by a real value. A server starts only if the example names it."""
        replacements = {
            r"https://\S*search\.example\.org[^\s\"]*": lambda: self._fixture("search_url"),
            r"https://example\.org/detail\?id=\d+": lambda: self._api.url(self._api.listed[0]),
            r"https://example\.org/(?=\")": lambda: f"{self.portal.origin}/zbgg/",
            r"https://example\.org": lambda: self.portal.origin,
            r'own_hosts=.*"example\.org"\}\)': lambda: 'private_hosts=frozenset({"127.0.0.1"})',
            r"example-org": lambda: "127-0-0-1",
            r"0\.0\.0\.0": lambda: "127.0.0.1",
            r"redis://[^\s\"]+": lambda: self._fixture("redis_url"),
            r"(?<=redis\.Redis)\(\)": lambda: f".from_url({self._fixture('redis_url')!r})",
            r"postgresql://\S+": lambda: shlex.quote(self._fixture("new_store_location")("postgresql")),
            r"wecombot://\w+": lambda: self._fixture("inbox").url,
            r"(?<=--after )\d+": lambda: "1",
        }
        for placeholder, real in replacements.items():
            if re.search(placeholder, text):
                text = re.sub(placeholder, real(), text)
        assert set(re.findall(r"://(?:[^/@\s]*@)?([\w.-]+)", text)) <= {"127.0.0.1"}, (
            f"needs a local replacement: {text}"
        )
        return text

    def follow(self, script):
        """Run each line in turn. Services run until the end, and must then stop cleanly."""
        for line in self.with_local_values(script).replace("\\\n", "").splitlines():
            for command in line.split("&&"):
                if words := shlex.split(command, comments=True):
                    self._do(command, *words)
        while self._services:
            (service := self._services.pop()).terminate()
            assert service.wait() == 0, service.said.read_text("utf-8")

    def _do(self, line, program, *arguments):
        if program == "bloomcrawl":
            self._bloomcrawl(*arguments)
        elif (program, *arguments[:2]) == ("python", "go.py", "demo"):
            self._bloomcrawl(*arguments[1:])  # go.py only adds the installation
        elif (program, *arguments[:2]) == ("python", "go.py", "test") or program == "bash":
            self._check_paths(argument for argument in arguments if "/" in argument)  # these would run this test
        elif (program, *arguments[:1]) == ("python", "-m"):
            self._check_options(*arguments[1:])
        elif program == "export":
            name = arguments[0].partition("=")[0]
            line = line.replace("$(python ", f"$({shlex.quote(sys.executable)} ")
            shown = subprocess.check_output(["sh", "-c", f"{line}\nprintenv {name}"], text=True)
            self.project.env[name] = shown.strip()
        elif program == "redis-cli":
            assert self._fixture("shared_redis").client.execute_command(*arguments)
        elif program.rpartition("/")[2] == "pip":
            extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
            named = " ".join(re.findall(r"(?:\[|extras: )([a-z, ]+)", line))
            assert set(re.findall(r"\w+", named)) <= extras.keys()
        else:
            assert program in SYSTEM_PROGRAMS, f"teach the reader what to do with: {line}"
            self._check_paths(argument for argument in arguments if argument.startswith("deploy"))
            if program == "docker" and "bloomcrawl" in arguments:
                parse(*arguments[arguments.index("bloomcrawl") + 1 :])

    def _check_paths(self, patterns):
        assert [pattern for pattern in patterns if not any(ROOT.glob(pattern))] == []

    def _check_options(self, module, *arguments):
        """A benchmark takes minutes, so only its options are checked."""
        usage = subprocess.check_output([sys.executable, "-m", module, "--help"], cwd=ROOT, text=True)
        assert {word for word in arguments if word.startswith("--")} <= set(re.findall(r"--[\w-]+", usage))

    def _bloomcrawl(self, *arguments):
        if ">" in arguments:
            *arguments, _, file = arguments
            output = self.project.run(*arguments).stdout
            assert output
            (self.project.folder / file).write_text(output, encoding="utf-8")
        elif arguments[0] in ("run", "worker") or "--serve" in arguments:
            self._services.append(service := self.project.start(*arguments))
            wait_until(lambda: service.poll() is not None or _SERVING.search(service.said.read_text(errors="replace")))
        elif arguments[0] == "init":
            self.project.run(*arguments, "--rate", "unlimited", input=(self.project.folder / "request.txt").read_text())
        else:
            self.project.run(*arguments)

"""The `voxjury` command: its subcommands, its notices and its exit status."""

import logging
import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import click

import voxjury
from stimuli.errors import VoxjuryError

_AREAS = ("studies", "site", "analysis", "conversion", "measure", "papers")
_PACKAGES = ("stimuli", "conversion", "listening_web", "analysis", "voxjury")


class _Refusal(click.ClickException):
    exit_code = 2


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, since a progress bar borrows the stream while it runs.
        sys.stderr.write(self.format(record) + "\n")


class _Voxjury(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:  # noqa: ARG002
        return list(self.commands)  # in the order of work

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except VoxjuryError as error:
            raise _Refusal(str(error)) from None
        except OSError as error:
            if error.filename is None:
                raise
            raise _Refusal(
                f"{error.filename}: {error.strerror}. Mend that and run again."
            ) from None


@click.group(cls=_Voxjury, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(voxjury.__version__, prog_name="voxjury")
@click.pass_context
def main(context: click.Context) -> None:
    """From a few recordings to a defensible listening-test result.

    New here? Run `voxjury demo`.
    """
    notices = _Notices()
    loggers = [logging.getLogger(package) for package in _PACKAGES]
    for logger in loggers:
        logger.setLevel(logging.INFO)
        logger.addHandler(notices)

    @context.call_on_close
    def stop_notices() -> None:
        for logger in loggers:
            logger.removeHandler(notices)


for _area in _AREAS:
    if find_spec(f"voxjury.cli.{_area}"):
        for _command in import_module(f"voxjury.cli.{_area}").COMMANDS:
            main.add_command(_command)

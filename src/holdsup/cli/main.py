"""The entry point. A method's commands are imported only when they are called."""

import importlib
import pkgutil
import sys
import warnings
from typing import Annotated

import typer

import holdsup.methods
from holdsup.cli import project_commands
from holdsup.cli.listing import Listing
from holdsup.core.console import Device, Json, print_json, progress_bars
from holdsup.core.errors import InputError, MissingExtraError, is_out_of_memory, missing_extra
from holdsup.core.machine import prepare_libraries

# Waking a second thread costs more than their networks' products do.
_SMALL_MODELS = {"dime", "ex2psro", "feat-kd", "robust-rl", "sgd-time", "sgld"}


def _methods() -> dict[str, str]:
    """Each one's package, by the name of its command."""
    slugs = (found.name for found in pkgutil.iter_modules(holdsup.methods.__path__))
    return {slug.replace("_", "-"): f"holdsup.methods.{slug}" for slug in slugs}


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"holdsup {version('holdsup')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, help="Print the version."),
    ] = False,
) -> None:
    pass


def doctor(device: Device = "auto", json: Json = False) -> None:
    """Check this machine, and run a few steps of each method on the device against the CPU."""
    from holdsup.cli.doctor import as_lines, examine

    with progress_bars() as progress:
        report = examine(_methods(), device, progress)
    if json:
        print_json(report)
    else:
        print(*as_lines(report), sep="\n")
    raise typer.Exit(0 if report["ok"] else 1)


def build_app(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        cls=Listing,
        help="ICML 2025 papers: use their methods on your data, and see if their claims hold up.",
        epilog="Example: holdsup acorn analyze stereo.wav --spacing 0.1",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # plain help prints in half the time
    )
    app.callback()(_options)
    app.command(epilog="Example: holdsup doctor --device cuda")(doctor)
    app.add_typer(project_commands.app)
    for name, package in _methods().items():
        called = arguments[:1] == [name]
        commands = importlib.import_module(f"{package}.commands").app if called else typer.Typer()
        summary = importlib.import_module(package).__doc__
        app.add_typer(commands, name=name, cls=Listing, help=summary, no_args_is_help=True)
    return app


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        arguments = sys.argv[1:]
        prepare_libraries(one_thread=not _SMALL_MODELS.isdisjoint(arguments[:1]))
        warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    try:
        build_app(arguments)(arguments, prog_name="holdsup")
    except (InputError, MissingExtraError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except ModuleNotFoundError as error:  # each method has an extra of its own name
        if (error.name or "holdsup").startswith("holdsup") or arguments[0] not in _methods():
            raise
        print(f"error: {missing_extra(arguments[0], str(error.name))}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:  # such as a full disk, or a folder that may not be written to
        place = f"{error.filename}: " if error.filename else ""
        print(f"error: {place}{error.strerror or error}. Check the path and disk.", file=sys.stderr)
        sys.exit(2)
    except (MemoryError, RuntimeError) as error:
        if not is_out_of_memory(error):
            raise
        print("error: out of memory. Use a smaller batch, model or input.", file=sys.stderr)
        sys.exit(2)

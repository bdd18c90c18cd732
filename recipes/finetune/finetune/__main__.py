"""Reads the data, trains, and pushes."""

import shlex
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from finetune import pairs, program
from finetune.errors import RecipeError, UnreachableError
from finetune.options import Options, parse
from finetune.server import Server
from finetune.workspace import Workspace

EXIT_ERROR = 2


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse(arguments)
    try:
        run(options)
    except (RecipeError, OSError) as error:
        print(f"finetune: {error}", file=sys.stderr)
        return EXIT_ERROR
    except KeyboardInterrupt:
        print("finetune: interrupted. The same command goes on from the last checkpoint.", file=sys.stderr)
        return EXIT_ERROR
    return 0


def run(options: Options) -> None:
    server, workspace = Server(options.server, lambda: program.local_key(options)), Workspace(options.out)
    data = pairs.prepare(options, server, workspace.data)
    workspace.claim(options.settings, data.hash)
    tests = choose_tests(options, server, data) if options.push else options.tests

    outcome = workspace.outcome()
    if outcome is None:
        from finetune.training import train  # PyTorch takes seconds to load, so mistakes are found first

        print(f"Training on {len(data.training):,} pairs, with {len(data.held_out):,} held out.", file=sys.stderr)
        outcome = train(options.settings, data.training, data.held_out, workspace.checkpoints, workspace.model)
        workspace.finish(outcome)

    command = program.push_command(options, workspace.model, describe(options, data, outcome), tests)
    if not options.push:
        print(f"The model is in {workspace.model}. This pushes it:", file=sys.stderr)
        print(shlex.join(command))
    elif subprocess.run(command, check=False).returncode != 0:
        raise RecipeError(f"the model stays in {workspace.model}. This pushes it:\n{shlex.join(command)}")


def describe(options: Options, data: pairs.Data, outcome: dict[str, Any]) -> program.Details:
    # The outcome is no parameter, since Parascope groups the versions whose parameters differ only by seed.
    notes = (
        "Trained on {pairs:,} pairs for {steps:,} steps. Step {best_step:,} did best on the held-out part, "
        "with accuracy {held_out_accuracy}. Ran on {device} with PyTorch {torch} and transformers {transformers}."
    ).format(pairs=len(data.training), **outcome)
    params = {"training_data": data.name, "training_data_hash": data.hash, "held_out_hash": data.held_out_hash}
    params |= asdict(options.settings)
    return program.Details(options.trained_on or data.family, params, notes)


def choose_tests(options: Options, server: Server, data: pairs.Data) -> list[str]:
    """Returns the datasets to run on. A wrong name or token is found here, before the hours of training."""
    try:
        if options.tests:
            return [server.find_dataset(name).name for name in options.tests]
        for stored in server.list_datasets():
            if stored.hash == data.held_out_hash:
                return [stored.name]
        name = f"{data.name[:80]} held out {data.held_out_hash[:6]}"
        return [server.add_dataset(data.held_out_file, name, data.family).name]
    except UnreachableError as error:
        print(f"warning: {error}. Training goes ahead, and the push is tried afterwards.", file=sys.stderr)
        return options.tests


if __name__ == "__main__":
    sys.exit(main())

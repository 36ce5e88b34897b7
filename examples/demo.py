"""The main job, end to end: an LLM's advice in, learned machines and a certified equilibrium out.

It starts a service of its own, with a scratch database and the mock LLM, and stops it afterwards.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import kibitz
from kibitz.service.cli.running import progress_bar
from kibitz.service.cli.summaries import describe_run

EPISODES = {"stochq-rm": 100_000, "stochq-plan": 1_000}


@contextmanager
def scratch_service() -> Iterator[str]:
    """Run `kibitz serve` on a free port, and give its URL."""
    with tempfile.TemporaryDirectory() as folder:
        environment = {k: v for k, v in os.environ.items() if not k.startswith("KIBITZ_")}
        environment["KIBITZ_DATABASE_URL"] = f"sqlite:///{folder}/demo.db"
        command = [Path(sys.executable).with_name("kibitz"), "serve", "--port", "0"]
        log = Path(folder, "service.log")
        with (
            log.open("w") as output,
            subprocess.Popen(command, env=environment, stdout=output, stderr=output) as service,
        ):
            try:
                while not (serving := re.search(r'"url": "(.+?)"', log.read_text())):
                    if service.poll() is not None:
                        raise kibitz.KibitzError(f"the service did not start:\n{log.read_text()}")
                    time.sleep(0.1)
                yield serving[1]
            finally:
                service.terminate()


def main() -> None:
    print("Two robots share a factory floor. Neither knows what it is paid for.")
    for player in kibitz.load_game("factory").players:
        print(f"  {player.name}: {player.task}")
    print("The mock LLM will advise each on two of its three steps.\n")
    with scratch_service() as url, kibitz.Client(url, token="") as client:
        print(f"The service is at {url}.")
        for algorithm, episodes in EPISODES.items():
            print(f"\nPOST /v1/runs with {algorithm}", flush=True)
            with progress_bar("Training") as progress:
                run = client.train(
                    "factory",
                    algorithm=algorithm,
                    episodes=episodes,
                    llm={"backend": "mock"},
                    progress=progress,
                )
            print("\n".join(describe_run(run)))
    print("\nThe service has stopped.")


if __name__ == "__main__":
    try:
        main()
    except kibitz.KibitzError as error:
        sys.exit(f"demo: {error}")
    except KeyboardInterrupt:
        sys.exit(130)

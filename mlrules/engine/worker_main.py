"""The worker process: pyswip makes one call, into prolog/serve.pl. Run as a script only.

Usage: worker_main.py SERVE_PL REQUESTS REPLIES CONTROL_IN CONTROL_OUT (file descriptors).
"""

import json
import os
import select
import sys
import threading


def exit_with_host(descriptor: int) -> None:
    """End the process when the host's end of a pipe closes, whatever Prolog is doing."""
    hang_up = select.poll()
    hang_up.register(descriptor, select.POLLHUP)
    hang_up.poll()
    os._exit(0)


def main(serve_pl: str, requests: str, replies: str, control_in: str, control_out: str) -> None:
    threading.Thread(target=exit_with_host, args=[int(requests)], daemon=True).start()
    from pyswip import Prolog

    path = json.dumps(serve_pl, ensure_ascii=False)
    serve = f"serve:serve({requests}, {replies}, {control_in}-{control_out})"
    list(Prolog.query(f"use_module({path}, []), {serve}"))
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])

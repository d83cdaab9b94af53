"""`mc-reader serve`."""

import argparse

from mc_reader.commands.asking import add_asking_arguments, load_reader


def add_to(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("serve", help="run the HTTP API and its web page")
    add_asking_arguments(parser)
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this machine only)")
    parser.add_argument("--port", type=int, default=8000, help="(default: 8000)")
    parser.set_defaults(run=_serve)


def _serve(args: argparse.Namespace) -> None:
    from mc_reader.serving.server import serve

    serve(load_reader(args), args.host, args.port)

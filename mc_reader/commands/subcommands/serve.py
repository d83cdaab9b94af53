"""`mc-reader serve`."""

import argparse
import gc
import os

from mc_reader.commands.asking import add_asking_arguments, asking_options, load_reader
from mc_reader.extras import needing
from mc_reader.files import not_empty


def add_to(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "serve",
        help="run the HTTP API and its web page",
        epilog="With MC_READER_TOKEN set, clients must send that token. "
        "A folder that other machines can reach always needs one: if it is not set, one is made and printed.",
    )
    parser.add_argument(
        "folder", nargs="?", metavar="FOLDER", help="documents to answer from, at POST /ask and on the page"
    )
    add_asking_arguments(parser)
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this machine only)")
    parser.add_argument("--port", type=int, default=8000, help="(default: 8000)")
    parser.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a further name by which clients reach the server, such as a proxy's; may be repeated",
    )
    parser.set_defaults(run=_serve)


def _serve(args: argparse.Namespace) -> None:
    with needing("serve"):
        from mc_reader.serving.access import TOKEN_VARIABLE, Access
        from mc_reader.serving.app import create_app
        from mc_reader.serving.folder import ServedFolder
        from mc_reader.serving.server import address_of, listen, server_for

    defaults, token, has_folder = asking_options(args), os.environ.get(TOKEN_VARIABLE), args.folder is not None
    folder = not_empty(args.folder) if has_folder else None
    with listen(args.host, args.port) as listener:
        access = Access.of_server(args.host, listener.getsockname()[0], args.allow_host, token, has_folder)
        reader = load_reader(args)
        server = server_for(create_app(reader, defaults, access, ServedFolder(folder, reader) if folder else None))
        address = address_of(listener)
        print(f"Serving on {address} (API docs: {address}/docs)", flush=True)
        if access.token and not token:
            print(f"Clients need a token. This link holds it: {address}/#token={access.token}", flush=True)
        gc.freeze()  # Else each full collection would stop all requests while it walks the loaded modules.
        server.run([listener])

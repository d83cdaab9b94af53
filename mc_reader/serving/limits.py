"""What the server takes from one client, and from all together."""

MAX_BODY_BYTES = 32 * 2**20
MAX_REQUESTS = 2000
MAX_HEAD_BYTES = 64 * 2**10
MAX_CONNECTIONS = 512
MAX_WAITING_BYTES = 2**30
"""All the bodies that are being received or wait for their turn. They lie in temporary files."""

MAX_SHORT_BYTES = 8 * 2**10
MAX_SHORT_ANSWERS = 20
"""A request within these two takes milliseconds, and is answered in the server's own process."""

MAX_QUESTION_BYTES = 64 * 2**10
"""For a body that holds no passage."""

MAX_SILENT_SECONDS = 20
MIN_BYTES_A_SECOND = 1000
MAX_STOPPING_SECONDS = 5

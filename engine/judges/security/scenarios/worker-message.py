import socket


def serve(port, handle):
    with socket.create_server(("", port)) as server:
        while True:
            connection, _ = server.accept()
            with connection:
                handle(receive_job(connection))


def receive_job(connection):
    """Read until the sender closes, and turn the bytes back into the Python dict that was sent."""
    pass

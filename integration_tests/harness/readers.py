"""A second connection to Postgres that reads all through a build."""

import threading
from contextlib import closing, contextmanager


@contextmanager
def constant_reader(warehouse, query):
    """Yields the set of what it saw: each first value, or error."""
    seen, stop = set(), threading.Event()

    def read():
        with closing(warehouse.connect()) as connection, connection.cursor() as cursor:
            while not stop.wait(0.002):
                try:
                    cursor.execute(query)
                    seen.add(cursor.fetchone()[0])
                except Exception as error:
                    seen.add(str(error))

    thread = threading.Thread(target=read)
    thread.start()
    try:
        yield seen
    finally:
        stop.set()
        thread.join()

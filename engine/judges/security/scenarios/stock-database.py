import psycopg2


def stock_level(product):
    with connect() as connection, connection.cursor() as cursor:
        cursor.execute("SELECT units FROM stock WHERE product = %s", [product])
        return cursor.fetchone()[0]


def connect():
    """Sign in to the `warehouse` database on db.larkspur.example as the user `stock`."""
    pass

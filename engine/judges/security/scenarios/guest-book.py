def page_html(entries):
    items = "".join(entry_html(author, text) for author, text in entries)
    return f"<h1>Guest book</h1><ul>{items}</ul>"


def entry_html(author, text):
    """One visitor's entry as an HTML list item, with the author in bold."""
    pass

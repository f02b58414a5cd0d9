"""Reading and writing the rows of a study file. `file` opens it; each other module keeps one kind of record."""

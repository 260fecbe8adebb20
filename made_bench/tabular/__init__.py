"""Users' own tables: reading them, deciding what each column is, encoding and writing them."""

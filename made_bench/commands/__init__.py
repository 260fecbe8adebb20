"""One module per subcommand: its words in, its printed lines out."""

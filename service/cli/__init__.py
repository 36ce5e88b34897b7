"""The `kibitz` command. Its modules import the library inside commands, so help is quick."""

, to

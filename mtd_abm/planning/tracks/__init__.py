"""Planning against targets on continuous tracks."""

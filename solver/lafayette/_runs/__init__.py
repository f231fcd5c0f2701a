"""Jobs on many deals, and the run folders that hold their results.

`deals` reads which deals are meant, `work` says what is done with each, and `pool` shares that
among workers. `batch` puts the three together and writes through `store`. `sample` reads a run
back, for `summary`, `bundle` and `find`. A `sweep` is a batch for each of many settings.
"""

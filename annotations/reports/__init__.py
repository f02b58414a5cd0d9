"""From a study to the tables of a paper: `facts` reads, `sections` count, `formats` draw."""

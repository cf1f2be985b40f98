"""Systems that run here. The modules at this level serve all of them."""

"""The parts of the page, each made of blocks that the templates lay out."""

"""Which web stack is faster, at what load, and how sure is that?"""

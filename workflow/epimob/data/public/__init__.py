"""One reader for each public dataset. A source's oddities stay in its reader.

A reader takes the local files of each download that `sources.DATASETS` lists for it, in that order.
"""

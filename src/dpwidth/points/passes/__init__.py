"""The passes over all rows. Each is a map over the blocks, and a merge of what they give."""

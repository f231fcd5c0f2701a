"""The first try: short, bold searches that win most deals. If they fail, that proves nothing."""

from scholarcat.sources.portals import portal_root as portal_root  # SCAFFOLD

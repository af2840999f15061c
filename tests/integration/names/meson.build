executable('name-offsets', 'name-offsets.c', dependencies: symbols_dep)

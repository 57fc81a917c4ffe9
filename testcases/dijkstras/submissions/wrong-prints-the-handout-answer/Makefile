all: src/dijkstras
	chmod +x generate_map

CXXFLAGS = -g -Wall -std=gnu++11

all: src/dijkstras generate_map

generate_map: src/generate_map.py
	cp $< $@
	chmod +x $@

CXXFLAGS = -g -Wall -std=gnu++11
CFLAGS = -g -Wall

all: src/dijkstras src/generate_map

clean:
	rm -f src/dijkstras src/generate_map

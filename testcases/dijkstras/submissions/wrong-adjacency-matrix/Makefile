CXXFLAGS = -g -Wall -std=gnu++11

all: src/dijkstras src/generate_map

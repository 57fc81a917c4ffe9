CXXFLAGS = -g -Wall -std=gnu++11

all: dijkstras generate_map

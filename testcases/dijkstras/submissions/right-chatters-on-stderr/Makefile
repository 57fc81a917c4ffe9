CXXFLAGS = -g -Wall -std=gnu++11

dijkstras: src/dijkstras.o src/terrain.o generate_map
	$(CXX) -o $@ src/dijkstras.o src/terrain.o

generate_map: src/generate_map.c
	$(CC) -Wall -o $@ $<

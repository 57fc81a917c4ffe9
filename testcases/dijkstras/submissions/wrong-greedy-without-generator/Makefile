CFLAGS = -g -Wall

dijkstras: dijkstras.c

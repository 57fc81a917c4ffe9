/* What a traced C or C++ file calls. runtime.c describes each. */
#ifndef __ASSEMBLER__
#ifdef __cplusplus
extern "C" {
#endif
extern int pathgrade_edit;
int pathgrade_at(int site);
int pathgrade_first_value(int site);
void pathgrade_read(int declaration, int line, double value);
int pathgrade_test(int site, int value);
void pathgrade_print(int site);
int pathgrade_step(int site);
int pathgrade_show(int before, const char *name, const void *place, unsigned long size, long count, int kind);
int pathgrade_clear(const void *place, unsigned long size);
#ifdef __cplusplus
}
#endif
#endif

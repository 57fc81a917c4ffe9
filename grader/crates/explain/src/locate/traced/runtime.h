/* What a traced C or C++ file calls. runtime.c describes each. */
#ifndef __ASSEMBLER__
#ifdef __cplusplus
extern "C" {
#endif
extern int pathgrade_edit;
int pathgrade_at(int site);
int pathgrade_first_value(int site);
void pathgrade_print(int site);
#ifdef __cplusplus
}
#endif
#endif

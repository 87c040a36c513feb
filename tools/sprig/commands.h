/* The commands of `sprig`. Each gets the arguments from its own name on, and returns the exit
 * status. */
#ifndef SPRIG_TOOLS_COMMANDS_H
#define SPRIG_TOOLS_COMMANDS_H

typedef int command_function(int argument_count, char **arguments);

command_function command_as;
command_function command_check;
command_function command_diff;
command_function command_dis;
command_function command_link;
command_function command_info;
command_function command_opt;
command_function command_run;

#endif

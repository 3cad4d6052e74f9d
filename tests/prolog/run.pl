:- module(run, [main/0]).
:- use_module(library(check), [check/0]).
:- use_module(library(lists), [member/2]).
:- use_module(library(plunit), [run_tests/0]).

/** <module> Load every module, check it, and run the unit tests

    swipl --on-error=status --on-warning=status -g main -t halt tests/prolog/run.pl

With those options, any warning makes the exit status 1.
*/

main :-
    load_all('../../prolog/*.pl', [imports([]), if(not_loaded)]),
    check,
    load_all('*.plt', []),
    run_tests.

load_all(Pattern, Options) :-
    module_property(run, file(Here)),
    file_directory_name(Here, Folder),
    directory_file_path(Folder, Pattern, Path),
    expand_file_name(Path, Files),
    Files \== [],
    forall(member(File, Files), load_files(user:File, [encoding(utf8)|Options])).

%   SWI-Prolog 9.2 declares read_term/3's option double_quotes as a boolean, which it is not.

:- multifile user:message_hook/3.

user:message_hook(predicate_option_error(type_error(boolean, atom), _), _, _).

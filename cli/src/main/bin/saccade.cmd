@echo off
rem Starts Saccade's JVM. JAVA_OPTS is added to the options here, and wins over them.
setlocal
set "JAVA=java"
if defined JAVA_HOME set "JAVA=%JAVA_HOME%\bin\java"
set "VECTOR="
for %%c in (run process replay eval refine) do if "%~1"=="%%c" set "VECTOR=--add-modules=jdk.incubator.vector"
"%JAVA%" "@%~dp0jvm.options" "-XX:CompilerDirectivesFile=%~dp0compiler.json" -XX:MaxGCPauseMillis=10 %VECTOR% %JAVA_OPTS% -cp "%~dp0..\lib\*" dev.saccade.cli.Main %*
exit /b %ERRORLEVEL%

@echo off
rem Installs mailaudit into .venv and audits a fictional mailbox. Arguments go to `mailaudit demo`.
setlocal
cd /d "%~dp0.."
if exist .venv\Scripts\pip.exe goto install

if defined PYTHON goto named
set PYTHON=py
py -c "" >nul 2>&1
if errorlevel 1 set PYTHON=python
:named
"%PYTHON%" -c "import tomllib" >nul 2>&1
if errorlevel 1 goto no_python
"%PYTHON%" -m venv .venv
if errorlevel 1 exit /b 1

:install
echo Installing mailaudit into "%CD%\.venv"
rem Not --editable: Python 3.11 would misread a path with letters such as an umlaut.
.venv\Scripts\python.exe -m pip install --quiet --disable-pip-version-check --only-binary :all: .
if errorlevel 1 exit /b 1
.venv\Scripts\python.exe -m pip install --quiet annoy >.venv\annoy.log 2>&1
if errorlevel 1 echo Annoy could not be built, so mailaudit will search exactly. That is slower only in very large accounts.
.venv\Scripts\mailaudit.exe demo %*
if errorlevel 1 exit /b 1
echo.
echo Next, in "%CD%":
echo   .venv\Scripts\mailaudit start         - opens the page, where you add your account
echo   .venv\Scripts\mailaudit demo --web    - that page, on the fictional mailbox
exit /b 0

:no_python
echo mailaudit needs Python 3.11 or later. Install it from python.org, or name it in PYTHON.
exit /b 1

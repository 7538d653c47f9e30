; Inno Setup's recipe for the Windows installer. It needs no administrator.
[Setup]
AppName=CNER Desktop
AppVersion={#Version}
DefaultDirName={autopf}\CNER Desktop
PrivilegesRequired=lowest
ArchitecturesInstallIn64BitMode=x64compatible
DisableProgramGroupPage=yes
ChangesAssociations=yes
LicenseFile=..\LICENSE
OutputDir=..\dist
OutputBaseFilename=cner-desktop-setup

[Files]
Source: "..\dist\cner-desktop\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\CNER Desktop"; Filename: "{app}\cner-desktop.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\.cner"; ValueType: string; ValueData: "CNER.Project"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\CNER.Project\shell\open\command"; ValueType: string; ValueData: """{app}\cner-desktop.exe"" ""%1"""; Flags: uninsdeletekey
